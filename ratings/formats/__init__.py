"""Games, their formats, and rules as an operator types them."""
