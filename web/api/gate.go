package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// notYet is an answer of the gate, sent as 404: the one status on which Airflow's HttpSensor keeps waiting.
type notYet struct{ service.Answer }

func (n notYet) Error() string { return n.Reason }

// spacedOffset is what is left of "+02:00" after a time, if a scheduler's template did not escape it.
var spacedOffset = regexp.MustCompile(`([T ]\d\d:?\d\d[\d:.]*) (\d\d(:?\d\d)?)$`)

func withPlus(text string) string { return spacedOffset.ReplaceAllString(text, "$1+$2") }

func (a *API) final(w io.Writer, r *http.Request) (export.Format, error) {
	through, err := chrono.ParseThrough(withPlus(r.URL.Query().Get("through")))
	if err != nil {
		return "", statusError{http.StatusUnprocessableEntity, errors.New("through: " + err.Error())}
	}
	if query := r.URL.Query(); len(query) > 1 || len(query["through"]) > 1 {
		return "", statusError{http.StatusUnprocessableEntity, errors.New("the gate takes one through and nothing else: it answers by the server's settings")}
	}
	name := r.PathValue("name")
	answer, err := a.Service.Final(r.Context(), name, through)
	unknown := errors.As(err, &service.NotFoundError{})
	switch {
	case unknown && !a.Ready():
		return "", notYet{service.Answer{Table: name, Reason: "The server has not listed its tables yet."}}
	case unknown || errors.As(err, &service.CannotTellError{}):
		return "", statusError{http.StatusUnprocessableEntity, err}
	case err != nil:
		return "", err
	case !answer.Final:
		return "", notYet{answer}
	default:
		return export.JSON, json.NewEncoder(w).Encode(answer)
	}
}
