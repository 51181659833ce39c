"""Fills a site of version 0.1.0, in that version's `shell`."""

import filling
from matchmaking.restrictions import grant_amnesty, pardon

from ratings.corrections.players import anonymise_player
from ratings.models import SiteSettings
from ratings.players import get_player

filling.add_history()
filling.add_results_and_corrections()
anonymise_player(player=get_player("erased"), **filling.signed())
filling.add_accounts()
SiteSettings.objects.update_or_create(pk=1, defaults={"sign_up_open": False})
filling.add_strikes(pardon, grant_amnesty)
filling.add_games_in_play(player_reporting=True)
filling.add_background_work()
filling.hand_over()
