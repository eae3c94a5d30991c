"""The network behind `cantor`, what it reads and how it is trained."""
