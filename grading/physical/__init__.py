"""The physical grader: the same trials on reference and candidate, in MuJoCo."""
