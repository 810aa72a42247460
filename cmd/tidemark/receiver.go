package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit/alert"
)

// demoReceiver starts a webhook on loopback that checks the signature of each alert and prints it, until the command ends.
func demoReceiver(cmd *cobra.Command) (alert.Receiver, error) {
	receiver := alert.Receiver{Name: "demo", Secret: rand.Text(), Wants: func(string) bool { return true }}
	signer, err := alert.Signer(receiver.Secret)
	if err != nil {
		return receiver, err
	}
	listener, err := listenOn(cmd.Context(), "127.0.0.1:0")
	if err != nil {
		return receiver, err
	}
	receiver.URL = "http://" + listener.Addr().String()
	webhook := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message alert.Message
		if body, err := io.ReadAll(r.Body); err != nil || signer.Verify(body, r.Header) != nil || json.Unmarshal(body, &message) != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprintf(cmd.OutOrStdout(), "\nThe receiver at %s got a signed alert:\n", receiver.URL)
		_ = writeJSON(cmd.OutOrStdout(), message)
	})}
	go func() { _ = webhook.Serve(listener) }()
	context.AfterFunc(cmd.Context(), func() { _ = webhook.Close() })
	return receiver, nil
}
