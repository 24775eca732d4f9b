"""From a PDF to its title, abstract and body."""
