"""Terms and their classes, personal links, the gradebook and the grid."""
