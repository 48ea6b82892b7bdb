package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/exporter-toolkit/web"
)

// CheckWebConfig reads a web configuration and the certificates that it names. No file is valid.
func CheckWebConfig(file string) error {
	if err := web.Validate(file); err != nil {
		return fmt.Errorf("http.web_config_file %s: %w", file, err)
	}
	return nil
}

// Serve answers until ctx ends, and closes the listener. The web configuration, if any, sets up TLS and logins.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, webConfigFile string, log *slog.Logger) error {
	defer func() { _ = listener.Close() }()
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 16 << 10,
		ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := web.Serve(listener, server, &web.FlagConfig{WebConfigFile: &webConfigFile}, log); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve HTTP: %w", err)
	}
	return nil
}
