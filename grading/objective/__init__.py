"""The objective verifier: a candidate's measurements against the reference's."""
