"""The queries behind pages and routes. A reader changes nothing and checks no permission."""
