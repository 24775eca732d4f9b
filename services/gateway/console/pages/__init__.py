"""The console's pages. Each module has its routers in `ROUTERS`."""
