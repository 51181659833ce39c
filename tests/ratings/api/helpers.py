from django.test import Client

from ratings.keys import create_api_key
from ratings.models.games import PERMISSIONS

G = "/api/v1/games/chess"
F = f"{G}/formats/blitz"


def holding(game, can=PERMISSIONS):
    _, secret = create_api_key(game=game, can=can)
    return Client(headers={"Authorization": f"Bearer {secret}"})


def fault(response):
    return response.status_code, response.json()["errors"][0]["field"]
