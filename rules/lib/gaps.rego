# What the rules on parties and gaps share.
package rolllint.gaps

at_fault(party) := party.object if party.object

else := party.step

others := [{"name": "also", "text": other.title, "at": other.at} | some other in input.others]

# edges are the changes that order every needer after the provider.
edges := [{"op": "order_after", "on": step, "other": input.provider.step} | some step in input.orderable]
