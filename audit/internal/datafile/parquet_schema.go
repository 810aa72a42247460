package datafile

import (
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// leaf is a column of values in a Parquet file.
type leaf struct {
	index      int
	column     *schema.Column
	id         int
	origin     origin
	inner      string // the path below field id, for a part that has no id, as in a variant
	containers []*container
}

// container is a struct, list or map around a leaf, or an item of a list or map.
type container struct {
	id      int
	kind    byte
	defined int16 // the definition level from which it is there
	depth   int16 // how many lists and maps are around it, counting an item's own
}

// place is the way from the root of a schema down to a node.
type place struct {
	id             int
	origin         origin
	inner          string
	names          naming
	defined, depth int16
	containers     []*container
}

func (p place) within(kind byte) place {
	p.containers = append(slices.Clip(p.containers), &container{p.id, kind, p.defined, p.depth})
	return p
}

func (p place) levelsOf(node schema.Node) place {
	if node.RepetitionType() != parquet.Repetitions.Required {
		p.defined++
	}
	if node.RepetitionType() == parquet.Repetitions.Repeated {
		p.depth++
	}
	return p
}

type schemaWalk struct {
	schema *schema.Schema
	leaves []*leaf
}

func leavesOf(s *schema.Schema, names naming) []*leaf {
	root := s.Root()
	names.positional = names.mapping == nil
	for i := range root.NumFields() {
		names.positional = names.positional && root.Field(i).FieldID() <= 0
	}
	w := schemaWalk{schema: s}
	w.fields(root, place{names: names})
	return w.leaves
}

func (w *schemaWalk) fields(group *schema.GroupNode, at place) {
	for i := range group.NumFields() {
		w.node(group.Field(i), group.Field(i).Name(), i, at.levelsOf(group.Field(i)))
	}
}

func (w *schemaWalk) node(node schema.Node, name string, position int, at place) {
	id, how, below := at.names.child(name, int(node.FieldID()), position)
	if at.names = below; how == absent {
		at.inner += "." + name
	} else {
		at.id, at.origin, at.inner = id, how, ""
	}
	group, isGroup := node.(*schema.GroupNode)
	if !isGroup {
		index := len(w.leaves)
		w.leaves = append(w.leaves, &leaf{index, w.schema.Column(index), at.id, at.origin, at.inner, at.containers})
		return
	}
	if at.inner == "" {
		at = at.within(partContainer)
	}
	isList := group.ConvertedType() == schema.ConvertedTypes.List
	isMap := group.ConvertedType() == schema.ConvertedTypes.Map || group.ConvertedType() == schema.ConvertedTypes.MapKeyValue
	if (!isList && !isMap) || group.NumFields() != 1 {
		w.fields(group, at)
		return
	}
	item := group.Field(0)
	at = at.levelsOf(item).within(partItem)
	switch wrapper, isWrapper := item.(*schema.GroupNode); {
	case isWrapper && isMap:
		w.fields(wrapper, at)
	case isWrapper && wrapper.NumFields() == 1 && item.Name() != "array" && !strings.HasSuffix(item.Name(), "_tuple"):
		w.node(wrapper.Field(0), "element", 0, at.levelsOf(wrapper.Field(0)))
	default: // the older layout, in which the repeated node is the element itself
		w.node(item, "element", 0, at)
	}
}

var parquetUnits = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
}

func (l *leaf) stored() (s stored) {
	switch l.column.PhysicalType() {
	case parquet.Types.Float, parquet.Types.Double:
		s.form = asFloat
	case parquet.Types.ByteArray, parquet.Types.FixedLenByteArray:
		s.form = asBytes
	}
	switch t := l.column.LogicalType().(type) {
	case schema.DateLogicalType:
		s.unit = day
	case schema.TimeLogicalType:
		s.unit = parquetUnits[t.TimeUnit()]
	case schema.TimestampLogicalType:
		s.unit = parquetUnits[t.TimeUnit()]
	case schema.DecimalLogicalType:
		s.scale = int(t.Scale())
	}
	return s
}
