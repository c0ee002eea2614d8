"""Where two sources cannot both be right: by their stated facts, and by their sentences as a model judges them."""
