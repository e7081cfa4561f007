"""The table service over HTTP and websockets, with its SQL store and the web client."""
