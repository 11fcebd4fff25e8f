# Where else do the visitors of a sight go, and who comes to it?
source: ../examples/itineraries.xml
for:
  $trip: /trips/trip
return:
  stop: $trip/day/stop
mine:
  constrainarm:
    constraints:
      - [stop=Lighthouse]
      - [stop=Old Town, stop=Castle]
    top_n: 2
    side: both
