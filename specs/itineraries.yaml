# What else do visitors of the castle see, and what do families see in summer?
# For a recommendation table over all sights, add: --set each=sight
source: ../examples/itineraries.xml
for:
  $trip: /itineraries/trip
return:
  sight: $trip/day/sight
  season: $trip/@season
  party: $trip/@party
mine:
  constrainarm:
    constraints:
      - [sight=Castle]
      - [party=family, season=summer]
    top_n: 4
    min_count: 2
    side: both
