"""Files that ship with the application. Read them through importlib.resources."""
