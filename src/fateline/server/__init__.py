"""The play service: tables at which people and AI players share one session, over HTTP and a websocket."""
