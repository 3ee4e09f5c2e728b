"""The half of rendering that loads Mitsuba or decodes untrusted images. It runs only in the sandbox."""
