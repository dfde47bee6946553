"""What compiled code needs: the compiler, arithmetic, vector instructions and threads."""
