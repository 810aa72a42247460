package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/audit/config"
)

func listenOn(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, such as 127.0.0.1:8081", err)
	}
	return listener, nil
}

func (s *server) onLoopback() bool { return s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

func (s *server) url() string {
	address, scheme := *s.listener.Addr().(*net.TCPAddr), "http://"
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if s.certificate.Load() != nil {
		scheme = "https://"
	}
	return scheme + address.String()
}

// secure refuses a config under which the server would be open to the network, and else takes its certificate.
func (s *server) secure(c *config.Config) error {
	if !s.onLoopback() && !c.Auth.Enabled() && !s.noAuth {
		return fmt.Errorf("anyone who can reach %s could read the audit and its late records: set auth in the config, or give --no-auth", c.Listen)
	}
	certificate, err := c.TLS.Load()
	if old := s.config.Load(); err == nil && old != nil && (old.TLS == config.TLS{}) != (certificate == nil) {
		err = errors.New("turning tls on or off takes a restart")
	}
	if err == nil {
		s.certificate.Store(certificate)
	}
	return err
}

// anonymous is what anybody may do while the config has no auth.
func (s *server) anonymous() access.Role {
	if s.onLoopback() && s.config.Load().PublicURL == nil {
		return access.Local
	}
	return access.Viewer
}

// listeners returns what to serve on, and the URL for commands on this machine.
// The certificate is for another name than theirs, so with TLS they get a plain port on loopback.
func (s *server) listeners(ctx context.Context) (_ []net.Listener, local string, _ error) {
	if s.certificate.Load() == nil {
		return []net.Listener{s.listener}, s.url(), nil
	}
	plain, err := listenOn(ctx, "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	secure := tls.NewListener(s.listener, &tls.Config{
		MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
	})
	return []net.Listener{secure, plain}, "http://" + plain.Addr().String(), nil
}
