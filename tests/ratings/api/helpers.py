from django.test import Client

from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key

G = "/api/v1/games/chess"
F = f"{G}/formats/blitz"


def holding(game, can=PERMISSIONS):
    _, secret = create_api_key(game=game, can=can)
    return Client(headers={"Authorization": f"Bearer {secret}"})


def fault(response):
    return response.status_code, response.json()["errors"][0]["field"]
