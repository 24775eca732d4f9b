"""What REST, the console and SWORD have in common: keys, limits, errors, uploads and downloads."""
