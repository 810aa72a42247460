package settings

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest ends an error about an unknown word: with the choice that it is
// likely a slip for, or else with the choices.
func Suggest(word string, choices []string) string {
	const listed = 20
	best, distance := "", len(word)/3+2
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < distance {
			best, distance = choice, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %s?", best)
	case len(choices) == 0:
		return "there is nothing to choose from"
	case len(choices) > listed:
		return "choose from " + strings.Join(choices[:listed], ", ") + " and more"
	default:
		return "choose from " + strings.Join(choices, ", ")
	}
}

// Keys lists the keys of All.
func Keys() []string {
	keys := make([]string, len(All))
	for i, s := range All {
		keys[i] = string(s.Key)
	}
	return keys
}
