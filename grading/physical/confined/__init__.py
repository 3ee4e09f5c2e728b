"""The half that imports MuJoCo and CoACD. It runs only in the sandbox, which loads it by name."""
