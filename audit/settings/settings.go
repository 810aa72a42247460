// Package settings lists what can be set for a table. Each key is a flag, a
// config key and, after "tidemark.", a table property.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

// Key names a setting.
type Key string

// The settings of a table.
const (
	Name          Key = "name"
	Owner         Key = "owner"
	Branch        Key = "branch"
	EventTime     Key = "event-time"
	ChangeTime    Key = "change-time"
	Window        Key = "window"
	Timezone      Key = "timezone"
	Watermark     Key = "watermark"
	Inclusive     Key = "inclusive"
	Grace         Key = "grace"
	RecordKey     Key = "key"
	Records       Key = "records"
	Amount        Key = "amount"
	By            Key = "by"
	Depth         Key = "depth"
	Since         Key = "since"
	Backfill      Key = "backfill"
	MaxLateShare  Key = "max-late-share"
	MaxLateAmount Key = "max-late-amount"
	MaxLag        Key = "max-lag"
	FinalWithin   Key = "final-within"
	StallAfter    Key = "stall-after"
	KeepCommits   Key = "keep-commits"
)

// The values of Depth.
const (
	Full   = "full"
	Counts = "counts"
)

const maxSplits = 3

// Values holds settings as they were written. An empty value asks for the default.
type Values map[Key]string

// With returns a copy of v, never nil, with others laid over it.
func (v Values) With(others ...Values) Values {
	merged := Values{}
	for _, layer := range append([]Values{v}, others...) {
		maps.Copy(merged, layer)
	}
	return merged
}

// Given is a table's settings from each place that the user writes them in.
// Flags beat Entry, which beats the table's properties, which beat Defaults.
type Given struct {
	Flags, Entry, Defaults Values
}

// Setting describes one key.
type Setting struct {
	Key   Key
	Usage string // the word in backquotes names the value
	List  bool   // it takes several values, with commas between
	check func(string) error
}

func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

// All lists the settings, in the order in which they are shown.
var All = []Setting{
	{Name, "the `name` to list the table under (default: its catalog name or folder)", false, checkLine},
	{Owner, "the `team` or person who owns the table", false, checkLine},
	{Branch, "the `branch` to audit (default: main)", false, nil},
	{EventTime, "the `column` that places a row in a partition, such as source.ts_ms (default: detected)", false, nil},
	{ChangeTime, "the `column` that lateness is measured from, if that is not the event time", false, nil},
	{Window, "the `length` of a partition: 15m, 1h, 1d, 1w, 1mo (default: from the partition spec)", false, parses(chrono.ParseWindow)},
	{Timezone, "the `zone` of windows, and of times that have none (default: UTC)", false, parses(chrono.ParseZone)},
	{Watermark, "the watermark's `source`: auto, summary:KEY, property:KEY, column:NAME, derived, clock or manual (default: auto)", false, parses(watermark.ParseSource)},
	{Inclusive, "whether the watermark's own millisecond is complete too: `true|false` (default: as its writer means it)", false, parses(ParseBool)},
	{Grace, "the `duration` from a partition's end until it is final (default: 15m for derived and clock, else 0)", false, parses(chrono.ParseDuration)},
	{RecordKey, "the `columns` to keep of each late record (default: the identifier fields)", true, nil},
	{Records, "whether to keep late records, and not only count them: `true|false` (default: true)", false, parses(ParseBool)},
	{Amount, "a number `column` to sum over late rows", false, nil},
	{By, "up to three `columns` to split lateness by", true, checkSplits},
	{Depth, "`full|counts`: counts opens data files only where manifests cannot decide (default: full)", false, checkDepth},
	{Since, "start the first audit at a `time`, a snapshot id, or a duration ago", false, checkSince},
	{Backfill, "`marks` of commits that load old data on purpose: snapshot ids, summary KEY or KEY=VALUE", true, checkBackfills},
	{MaxLateShare, "the `share` by which a final partition may change without an incident (default: 0.1%)", false, parses(ParseShare)},
	{MaxLateAmount, "the net `amount` by which a final partition may change without an incident", false, checkAmount},
	{MaxLag, "the `duration` by which the watermark may lag without an incident", false, checkPositive},
	{FinalWithin, "the `duration` after its end by which a partition must be final", false, checkPositive},
	{StallAfter, "the `duration` after which a standing watermark is a stall (default: 1h, or three usual steps)", false, parses(chrono.ParseDuration)},
	{KeepCommits, "the `number` of newest commits to keep in detail, or all; older ones are rolled up (default: 10000)", false, parses(ParseKeep)},
}

// Find returns the setting with a key.
func Find(key Key) (Setting, bool) {
	if i := slices.IndexFunc(All, func(s Setting) bool { return s.Key == key }); i >= 0 {
		return All[i], true
	}
	return Setting{}, false
}

// Check tells what is wrong with a value, as far as that shows without the table.
func (s Setting) Check(value string) error {
	if s.check == nil || value == "" {
		return nil
	}
	return s.check(value)
}

// SplitList cuts the value of a setting that is a list.
func SplitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// ParseBool reads true, false, yes, no, on and off.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// ParseShare reads 0.1% or 0.001.
func ParseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if number = strings.TrimSpace(number); percent {
		number += "e-2"
	}
	share, err := strconv.ParseFloat(number, 64)
	if err == nil && share >= 0 && (share < 1 || (percent && share == 1)) {
		return share, nil
	}
	return 0, fmt.Errorf("%q is not a share: write a percentage such as 0.1%%, or a fraction below 1", text)
}

// ParseKeep reads a number of commits; all gives 0.
func ParseKeep(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if text == "all" || (err == nil && n > 0) {
		return int(n), nil
	}
	return 0, fmt.Errorf("%q is not a number of commits: write one such as 10000, or all", text)
}

var plainAmount = regexp.MustCompile(`^\d{1,25}(\.\d{1,12})?$`)

func checkAmount(text string) error {
	if !plainAmount.MatchString(text) {
		return fmt.Errorf("%q is not an amount: write digits and at most a decimal point, such as 1000 or 99.50", text)
	}
	return nil
}

func checkPositive(text string) error {
	d, err := chrono.ParseDuration(text)
	if err == nil && d == 0 {
		err = errors.New("an objective of 0 could never be met: leave it empty to have none")
	}
	return err
}

// Start is where a first audit begins: at a snapshot, or else at a time.
type Start struct {
	SnapshotID int64
	Time       chrono.Instant
}

// ParseSince reads a time, a duration before now, or a snapshot id.
func ParseSince(text string, zone *time.Location, now chrono.Instant) (Start, error) {
	local := chrono.NewLocalizer(zone)
	if t := chrono.ParseISO(text, &local); t.Known() {
		return Start{Time: t}, nil
	}
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Start{SnapshotID: id, Time: chrono.None}, nil
	}
	if ago, err := chrono.ParseDuration(text); err == nil {
		return Start{Time: now.Add(-ago)}, nil
	}
	return Start{}, fmt.Errorf("%q is not a start: write a time such as 2026-12-07 or 2026-12-07T14:00Z, a duration such as 7d, or a snapshot id", text)
}

func checkSince(text string) error {
	_, err := ParseSince(text, time.UTC, 0)
	return err
}

func checkBackfills(text string) error {
	_, err := judge.ParseBackfills(SplitList(text))
	return err
}

func checkSplits(text string) error {
	if n := len(SplitList(text)); n > maxSplits {
		return fmt.Errorf("%d columns are too many: lateness can be split by up to %d", n, maxSplits)
	}
	return nil
}

func checkDepth(text string) error {
	if text != Full && text != Counts {
		return fmt.Errorf("%q is not a depth: use full or counts", text)
	}
	return nil
}

func checkLine(text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) || len(text) > 500 || strings.Trim(text, ".") == "" {
		return errors.New("it must be one line of at most 500 bytes, and more than dots")
	}
	return nil
}
