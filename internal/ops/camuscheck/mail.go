package camuscheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
)

const mailTimeout = 30 * time.Second

// Mailer sends reports by plain SMTP, without a login.
type Mailer struct {
	client *mail.Client
	from   string
	to     []string
}

// NewMailer connects to nothing. It refuses bad settings now, rather than on the day of the first report.
func NewMailer(server, from, recipients string) (*Mailer, error) {
	m := &Mailer{from: from}
	for address := range strings.SplitSeq(recipients, ",") {
		if address = strings.TrimSpace(address); address != "" {
			m.to = append(m.to, address)
		}
	}
	if server == "" || len(m.to) == 0 {
		return nil, errors.New("--send-email-report needs --smtp-uri HOST:PORT and --to-emails LIST")
	}
	host, portText, _ := net.SplitHostPort(server) // A failure leaves no port.
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, fmt.Errorf("--smtp-uri must be HOST:PORT, not %q", server)
	}
	m.client, err = mail.NewClient(host, mail.WithPort(port), mail.WithTLSPolicy(mail.NoTLS), mail.WithTimeout(mailTimeout))
	if err != nil {
		return nil, fmt.Errorf("--smtp-uri %q: %w", server, err)
	}
	if from == "" {
		hostname, _ := os.Hostname()
		m.from = "camus_checker@" + cmp.Or(hostname, "localhost")
	}
	_, err = m.addressed()
	return m, err
}

func (m *Mailer) addressed() (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := message.From(m.from); err != nil {
		return nil, fmt.Errorf("--from-email: %w", err)
	}
	if err := message.To(m.to...); err != nil {
		return nil, fmt.Errorf("--to-emails: %w", err)
	}
	return message, nil
}

// Report sends a message for each run that has a topic error.
func (m *Mailer) Report(ctx context.Context, propertiesFile string, runs []Run) error {
	for _, run := range runs {
		if !slices.ContainsFunc(run.Topics, func(t Topic) bool { return t.Error != "" }) {
			continue
		}
		message, err := m.addressed()
		if err != nil {
			return err
		}
		run.Topics = slices.DeleteFunc(slices.Clone(run.Topics), func(t Topic) bool { return t.Error == "" && len(t.Silent) == 0 })
		message.Subject("Camus failure report for " + propertiesFile) // Mail filters know the old checker's subject.
		message.SetBodyString(mail.TypeTextPlain, strings.Join(run.Lines(), "\n")+"\n")
		if err := m.client.DialAndSendWithContext(ctx, message); err != nil {
			return fmt.Errorf("mail the report of run %s through %s: %w", run.Name, m.client.ServerAddr(), err)
		}
	}
	return nil
}
