// Package avrofile walks Avro container files value by value.
//
// Avro libraries decode whole records by field name against one known schema.
// Iceberg needs a few fields by id, from schemas that differ with every writer,
// so callers drive a Decoder along the file's own schema and skip the rest.
package avrofile

import (
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/twmb/avro"
)

// Kind is an Avro type.
type Kind uint8

// The Avro types.
const (
	Null Kind = iota
	Boolean
	Int
	Long
	Float
	Double
	Bytes
	String
	Fixed
	Enum
	Record
	Array
	Map
	Union
)

var kinds = map[string]Kind{
	"null": Null, "boolean": Boolean, "int": Int, "long": Long, "float": Float, "double": Double, "bytes": Bytes,
	"string": String, "fixed": Fixed, "enum": Enum, "record": Record, "array": Array, "map": Map, "union": Union,
}

// Type is a node of a file's schema. Types are shared between files: read only.
type Type struct {
	Kind     Kind
	Logical  string
	Size     int // of a Fixed
	Scale    int // of a decimal
	Symbols  []string
	Fields   []Field
	Items    *Type // of an Array or a Map
	Branches []*Type

	depth, nodes int // of its tree, with named types written out
}

// Field is a field of a Record.
type Field struct {
	Name string
	ID   int // Iceberg's field id; 0 where the file has none
	Type *Type
}

// NonNull returns the type of t's values, looking through a union with null.
func (t *Type) NonNull() *Type {
	for _, branch := range t.Branches {
		if branch.Kind != Null {
			return branch
		}
	}
	return t
}

// A table's thousands of manifests share a few schemas, and parsing one costs
// more than reading a small manifest.
var parsed, _ = lru.New[string, *Type](256)

func parseSchema(text []byte) (*Type, error) {
	if t, ok := parsed.Get(string(text)); ok {
		return t, nil
	}
	schema, err := avro.Parse(string(text), avro.WithLaxNames(nil))
	if err != nil {
		return nil, fmt.Errorf("bad Avro schema: %w", err)
	}
	t, err := convert(schema.Root(), map[string]*Type{})
	if err != nil {
		return nil, err
	}
	parsed.Add(string(text), t)
	return t, nil
}

// A few names can stand for a tree that would take years to walk.
const maxDepth, maxNodes = 300, 1_000_000

func (t *Type) measure() error {
	children := slices.Clone(t.Branches)
	for _, f := range t.Fields {
		children = append(children, f.Type)
	}
	if t.Items != nil {
		children = append(children, t.Items)
	}
	for _, child := range children {
		t.depth, t.nodes = max(t.depth, child.depth+1), t.nodes+child.nodes+1
	}
	if t.depth > maxDepth || t.nodes > maxNodes {
		return fmt.Errorf("the Avro schema is more than %d levels deep, or has more than %d parts", maxDepth, maxNodes)
	}
	return nil
}

func convert(node *avro.SchemaNode, named map[string]*Type) (*Type, error) {
	kind, builtIn := kinds[node.Type]
	if !builtIn {
		// A type is named only once it is complete, so recursion is refused too.
		if named[node.Type] == nil {
			return nil, fmt.Errorf("the Avro type %q is unknown or contains itself", node.Type)
		}
		return named[node.Type], nil
	}
	t := &Type{Kind: kind, Logical: node.LogicalType, Size: node.Size, Scale: node.Scale, Symbols: node.Symbols}
	var err error
	switch kind {
	case Array:
		t.Items, err = convert(node.Items, named)
	case Map:
		t.Items, err = convert(node.Values, named)
	case Record:
		t.Fields = make([]Field, len(node.Fields))
		for i := 0; i < len(node.Fields) && err == nil; i++ {
			id, _ := node.Fields[i].Props["field-id"].(int64)
			t.Fields[i] = Field{Name: node.Fields[i].Name, ID: int(id)}
			t.Fields[i].Type, err = convert(&node.Fields[i].Type, named)
		}
	case Union:
		t.Branches = make([]*Type, len(node.Branches))
		for i := 0; i < len(node.Branches) && err == nil; i++ {
			t.Branches[i], err = convert(&node.Branches[i], named)
		}
	}
	if err == nil {
		err = t.measure()
	}
	if node.Name != "" {
		named[node.Name], named[node.Namespace+"."+node.Name] = t, t
	}
	return t, err
}
