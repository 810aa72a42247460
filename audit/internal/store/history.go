package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/policy"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/audit/settings"
	"github.com/tidemark-audit/tidemark/queries"
)

// History is what is known of one branch of one table, besides its facts.
type History struct {
	ID             int32 // 0 until it is saved
	Identity       string
	Branch         string
	Name           string
	Retired        bool
	Target         string
	Flags          JSON[settings.Values]
	Choices        JSON[policy.Choices]
	Notices        JSON[[]string]
	Position       JSON[Position]
	PendingCommits int
	AuditedAt      chrono.Instant
	FreshSeconds   int64 // how long that holds, 0 once a server stops watching it, or NotSet

	// From its verdicts.
	JudgeAgainAt chrono.Instant
	HasRows      bool

	Failing bool // its last audit failed
}

// NotSet is the FreshSeconds of a history whose first audit has not ended.
const NotSet int64 = -1

// asStored is what reading h back would give: its JSON leaves some fields out.
func (h History) asStored() History {
	h.Retired, h.Notices.V = false, append([]string{}, h.Notices.V...)
	_, _, _ = h.Flags.Scan(h.Flags.String()), h.Choices.Scan(h.Choices.String()), h.Position.Scan(h.Position.String())
	return h
}

// Position is how far a history has been read.
type Position struct {
	MetadataFile string `json:"metadata_file"` // its name
	Folder       string `json:"folder"`
	Stamp        string `json:"stamp"` // of the metadata and the given settings, to tell that neither changed
	UpdatedMs    int64  `json:"updated_ms"`
	LastSequence int64  `json:"last_sequence"`
	Head         int64  `json:"head"` // the newest commit on record

	Properties map[string]watermark.Cursor `json:"properties,omitempty"`
}

// JSON is a value that is stored as JSON.
type JSON[T any] struct{ V T }

// Scan implements sql.Scanner.
func (j *JSON[T]) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("cannot read a %T as JSON", src)
	}
	*j = JSON[T]{}
	return json.Unmarshal([]byte(text), &j.V)
}

// String returns the JSON. None of the stored types can fail to encode.
func (j JSON[T]) String() string {
	text, _ := json.Marshal(j.V)
	return string(text)
}

// DropUnread removes the entries of tables that were never read, but for those at the targets.
func (s *Store) DropUnread(ctx context.Context, targets []string) error {
	unread, err := s.Like(ctx, History{})
	for _, h := range unread {
		if err == nil && h.Identity == "" && !slices.Contains(targets, h.Target) {
			err = s.write(ctx, func(ctx context.Context) error {
				s.index.stale()
				return queries.Exec(ctx, s.writer, "store/drop_history", sql.Named("id", h.ID))
			})
		}
	}
	return err
}

func (s *Store) saveHistory(ctx context.Context, h *History) error {
	if err := queries.Exec(ctx, s.writer, "store/unsave_history", sql.Named("id", h.ID)); err != nil {
		return err
	}
	return s.load(func(l *loader) {
		l.store("histories", h.ID, h.Identity, h.Branch, h.Name, false, h.Target, h.Flags.V, h.Choices.V, append([]string{}, h.Notices.V...), h.Position.V,
			h.PendingCommits, h.AuditedAt.Nullable(), unless(h.FreshSeconds, NotSet))
	})
}
