"""How each way of fitting will do on the test rows."""
