# Wording that rules share.
package rolllint.words

# duration gives "45s", "10m", "2m30s" or "1h30m".
duration(seconds) := "0s" if round(seconds) == 0

duration(seconds) := concat("", [sprintf("%d%s", part) | some part in parts; part[0] > 0]) if {
	whole := round(seconds)
	whole > 0
	parts := [[floor(whole / 3600), "h"], [floor(whole / 60) % 60, "m"], [whole % 60, "s"]]
}

# counted gives "1 replica" or "3 replicas".
counted(number, noun) := sprintf("1 %s", [noun]) if number == 1

else := sprintf("%d %ss", [number, noun])

# first_place gives the first of some places that is somewhere.
first_place(places) := [place | some place in places; place != ""][0]
