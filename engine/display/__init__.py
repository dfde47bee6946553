"""The numbers behind maps, and the choices about how things are shown."""
