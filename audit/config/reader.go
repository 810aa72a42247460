package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tidemark-audit/tidemark/audit/settings"
)

// reader walks a file's nodes and collects all its faults, each with its line.
// Values are taken as they were typed, never as YAML's numbers or dates.
type reader struct {
	file, folder string
	faults       []error
	foreign      bool // the file is PyIceberg's, so keys are not checked and ${NAME} is text
	catalogNodes map[string]*yaml.Node
	needsTrino   *yaml.Node
}

// fields reads the value of each key that a mapping may have.
type fields map[string]func(*yaml.Node)

func (r *reader) fault(n *yaml.Node, err error) {
	r.faults = append(r.faults, fmt.Errorf("%s:%d: %w", r.file, n.Line, err))
}

// parse returns the file's one document, or nil.
func (r *reader) parse(data []byte) (root *yaml.Node) {
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.faults = append(r.faults, fmt.Errorf("%s is not valid YAML: %s%s", r.file, strings.TrimPrefix(err.Error(), "yaml: "), yamlHint(data)))
			return nil
		case isNull(document.Content[0]):
		case root != nil:
			r.fault(&document, errors.New("a second document starts here: remove the ---"))
		default:
			root = document.Content[0]
		}
	}
}

var (
	tabIndent = regexp.MustCompile(`(?m)^ *\t`)
	bareStar  = regexp.MustCompile(`[:\[,-] *\*`)
)

func yamlHint(data []byte) string {
	switch {
	case tabIndent.Match(data):
		return " (indent with spaces, not tabs)"
	case bytes.Contains(data, []byte("\u00a0")):
		return " (it has no-break spaces, as text copied from a web page does)"
	case bytes.Contains(data, []byte("```")):
		return " (remove the ``` lines)"
	case bareStar.Match(data):
		return ` (a pattern that starts with * needs quotes: "*_tmp")`
	default:
		return ""
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// pairs calls each with the keys and values of a mapping, those of its << first.
func (r *reader) pairs(n *yaml.Node, depth int, each func(key, value *yaml.Node)) {
	const maxMerges = 8 // an anchor can merge itself
	if n = follow(n); isNull(n) {
		return
	}
	if n.Kind != yaml.MappingNode || depth > maxMerges {
		r.fault(n, errors.New("expected keys with values here, each as \"key: value\""))
		return
	}
	var own [][]*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch {
		case pair[0].Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			for _, merged := range slices.Backward(pair[1].Content) {
				r.pairs(merged, depth+1, each)
			}
		case pair[0].Tag == "!!merge":
			r.pairs(pair[1], depth+1, each)
		case slices.ContainsFunc(own, func(p []*yaml.Node) bool { return spelling(p[0].Value) == spelling(pair[0].Value) }):
			r.fault(pair[0], fmt.Errorf("the key %q is given twice", pair[0].Value))
		default:
			own = append(own, pair)
		}
	}
	for _, pair := range own {
		each(pair[0], follow(pair[1]))
	}
}

// spelling lets event_time stand for event-time.
func spelling(key string) string { return strings.ReplaceAll(key, "_", "-") }

func (r *reader) mapping(n *yaml.Node, known fields) {
	r.pairs(n, 0, func(key, value *yaml.Node) {
		if read := known[spelling(key.Value)]; read != nil {
			read(value)
		} else {
			r.fault(key, fmt.Errorf("unknown key %q: %s", key.Value, settings.Suggest(key.Value, slices.Sorted(maps.Keys(known)))))
		}
	})
}

func (r *reader) items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode && !isNull(n) {
		r.fault(n, errors.New("expected a list here, each item starting with \"- \""))
		return nil
	}
	return n.Content
}

var errNotSet = errors.New("not set")

// LacksOnlyVariables reports whether all that Load found wrong is variables that are not set.
func LacksOnlyVariables(err error) bool {
	all, joined := err.(interface{ Unwrap() []error }) //nolint:errorlint // Load's own errors.Join
	return joined && !slices.ContainsFunc(all.Unwrap(), func(fault error) bool { return !errors.Is(fault, errNotSet) })
}

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// text reads a single value, and puts the environment's in place of ${NAME}. $${NAME} escapes that.
func (r *reader) text(n *yaml.Node) string {
	if n = follow(n); n.Kind != yaml.ScalarNode {
		r.fault(n, errors.New("expected a single value here"))
	}
	if isNull(n) {
		return ""
	}
	return strings.TrimSpace(variable.ReplaceAllStringFunc(n.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name := reference[2 : len(reference)-1]
		value, set := os.LookupEnv(name)
		if !set {
			r.fault(n, fmt.Errorf("the environment variable %s is %w", name, errNotSet))
		}
		return value
	}))
}

// list reads a list of values, or one value with commas.
func (r *reader) list(n *yaml.Node) (values []string) {
	if n.Kind != yaml.SequenceNode {
		return settings.SplitList(r.text(n))
	}
	for _, item := range n.Content {
		values = append(values, r.text(item))
	}
	return values
}

func parsed[T any](r *reader, n *yaml.Node, parse func(string) (T, error)) T {
	value, err := parse(r.text(n))
	if err != nil {
		r.fault(n, err)
	}
	return value
}

// settings returns a field for each table setting, which fills values.
func (r *reader) settings(values settings.Values) fields {
	known := fields{}
	for _, s := range settings.All {
		known[string(s.Key)] = func(n *yaml.Node) {
			if s.List {
				values[s.Key] = strings.Join(r.list(n), ",")
			} else {
				values[s.Key] = r.text(n)
			}
			if err := s.Check(values[s.Key]); err != nil {
				r.fault(n, fmt.Errorf("%s: %w", s.Key, err))
			}
		}
	}
	return known
}
