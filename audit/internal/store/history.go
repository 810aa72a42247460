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
	FreshSeconds   sql.NullInt64

	// From its verdicts.
	JudgeAgainAt chrono.Instant
	HasRows      bool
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
	return json.Unmarshal([]byte(text), &j.V)
}

// String returns the JSON. None of the stored types can fail to encode.
func (j JSON[T]) String() string {
	text, _ := json.Marshal(j.V)
	return string(text)
}

// Histories returns all histories.
func (s *Store) Histories(ctx context.Context) ([]*History, error) {
	return s.histories(ctx, s.db, true, History{})
}

// Like returns the histories that share an identity, a name or a target with h.
func (s *Store) Like(ctx context.Context, h History) ([]*History, error) {
	return s.histories(ctx, s.db, false, h)
}

func (s *Store) histories(ctx context.Context, db queries.DB, all bool, like History) ([]*History, error) {
	return queries.All[*History](ctx, db, "store/histories",
		sql.Named("all", all), sql.Named("identity", like.Identity), sql.Named("name", like.Name), sql.Named("target", like.Target))
}

// DropUnread removes the entries of tables that were never read, but for those at the targets.
func (s *Store) DropUnread(ctx context.Context, targets []string) error {
	unread, err := s.Like(ctx, History{})
	for _, h := range unread {
		if err == nil && h.Identity == "" && !slices.Contains(targets, h.Target) {
			err = s.write(ctx, func(ctx context.Context) error {
				return queries.Exec(ctx, s.writer, "store/drop_history", sql.Named("id", h.ID))
			})
		}
	}
	return err
}

func (s *Store) saveHistory(ctx context.Context, h *History) error {
	notices := JSON[[]string]{append([]string{}, h.Notices.V...)}
	return queries.Exec(ctx, s.writer, "store/save_history",
		sql.Named("id", h.ID), sql.Named("identity", h.Identity), sql.Named("branch", h.Branch), sql.Named("name", h.Name),
		sql.Named("target", h.Target), sql.Named("flags", h.Flags.String()), sql.Named("choices", h.Choices.String()),
		sql.Named("notices", notices.String()), sql.Named("position", h.Position.String()),
		sql.Named("pending", h.PendingCommits), sql.Named("audited_at", h.AuditedAt), sql.Named("fresh_seconds", h.FreshSeconds))
}
