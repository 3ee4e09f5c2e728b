"""The demo's objects, in millimetres and degrees. Z is up and each faces -Y."""
