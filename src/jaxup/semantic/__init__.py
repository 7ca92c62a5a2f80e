"""The semantic model: one syntax tree and one symbol table for a file, and what follows from them."""
