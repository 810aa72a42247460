package chrono

import (
	"cmp"
	"slices"
	"sort"
)

// Spans is a set of instants, held as sorted spans that do not touch.
type Spans []Span

// Union returns the set of the instants in any of the spans.
func Union(spans []Span) Spans {
	sorted := slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var set Spans
	for _, s := range sorted {
		switch last := len(set) - 1; {
		case s.Empty():
		case last >= 0 && s.Start <= set[last].End:
			set[last].End = max(set[last].End, s.End)
		default:
			set = append(set, s)
		}
	}
	return set
}

// Overlaps reports whether the set holds an instant of s.
func (set Spans) Overlaps(s Span) bool {
	i := sort.Search(len(set), func(i int) bool { return set[i].End > s.Start })
	return i < len(set) && set[i].Overlaps(s)
}
