"""What an image shows besides its text: drawn marks, and what the program stresses."""
