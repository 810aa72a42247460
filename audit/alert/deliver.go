package alert

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

const (
	firstBackoff   = 5 * time.Second
	longestBackoff = 15 * time.Minute
)

// A redirect would turn the POST into a GET, and lose the message.
var client = &http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Signer signs and verifies as Standard Webhooks has it. A secret is plain text, or whsec_ and then base64.
func Signer(secret string) (*standardwebhooks.Webhook, error) {
	if strings.HasPrefix(secret, "whsec_") {
		return standardwebhooks.NewWebhook(secret)
	}
	return standardwebhooks.NewWebhookRaw([]byte(secret))
}

type queued struct {
	ID, Event, Incidents string
	CreatedAt, NextTryAt chrono.Instant
	Attempts             int
}

// refusal is an answer other than success.
type refusal struct {
	status int
	wait   time.Duration // that it asked for
}

func (r refusal) Error() string {
	return fmt.Sprint("it answered ", r.status, " ", http.StatusText(r.status))
}

// final reports whether the message itself was refused, so that it must not hold up the next.
func (r refusal) final() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}

// deliver sends a receiver's messages in their order, until one has to wait.
func (s *Sender) deliver(ctx context.Context, r Receiver) error {
	for {
		m, err := queries.One[queued](ctx, s.Auditor.DB(), "alert/next", sql.Named("receiver", r.Name))
		if errors.Is(err, sql.ErrNoRows) || (err == nil && m.NextTryAt > s.now()) {
			return nil
		} else if err != nil {
			return err
		}
		failure := s.post(ctx, r, m)
		if failure != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		delivered, again, text := s.now(), chrono.None, ""
		if refused, _ := errors.AsType[refusal](failure); failure != nil {
			if delivered, text = chrono.None, failure.Error(); !refused.final() {
				again = s.now().Add(max(refused.wait, min(firstBackoff<<min(m.Attempts, 10), longestBackoff)))
			}
		}
		if failure != nil && m.Attempts == 0 {
			s.Log.Error("an alert was not delivered", "receiver", r.Name, "error", failure, "retrying", again.Known())
		} else if failure == nil && m.Attempts > 0 {
			s.Log.Info("alerts are delivered again", "receiver", r.Name)
		}
		if err := s.Auditor.Write(context.WithoutCancel(ctx), func(ctx context.Context, db queries.DB) error {
			return queries.Exec(ctx, db, "alert/tried", sql.Named("id", m.ID), sql.Named("next_try_at", again), sql.Named("delivered_at", delivered), sql.Named("error", text))
		}); err != nil {
			return err
		}
	}
}

func (s *Sender) post(ctx context.Context, r Receiver, m queued) error {
	message := Message{Type: "incidents." + m.Event, Timestamp: m.CreatedAt.Time()}
	if err := json.Unmarshal([]byte(m.Incidents), &message.Incidents); err != nil {
		return err
	}
	message.Summary = summary(m.Event, message.Incidents)
	body, header := encode(message), http.Header{"Content-Type": {"application/json"}, "User-Agent": {"Tidemark"}}
	if r.Slack {
		body = encode(message.forSlack())
	} else if err := sign(header, r.Secret, m.ID, s.now().Time(), body); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, strings.NewReader(body))
	var response *http.Response
	if err == nil {
		request.Header = header
		response, err = client.Do(request)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	} else if err != nil {
		return err
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	if _ = response.Body.Close(); response.StatusCode/100 == 2 {
		return nil
	}
	return refusal{response.StatusCode, retryAfter(response.Header.Get("Retry-After"), s.now())}
}

func sign(header http.Header, secret, id string, at time.Time, body string) error {
	signer, err := Signer(secret)
	if err != nil {
		return err
	}
	signature, err := signer.Sign(id, at, []byte(body))
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", strconv.FormatInt(at.Unix(), 10))
	header.Set("Webhook-Signature", signature)
	return err
}

func retryAfter(text string, now chrono.Instant) time.Duration {
	if at, err := http.ParseTime(text); err == nil {
		return min(at.Sub(now.Time()), giveUpAfter)
	}
	seconds, _ := strconv.ParseInt(text, 10, 32)
	return min(time.Duration(seconds)*time.Second, giveUpAfter)
}
