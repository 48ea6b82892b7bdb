package own

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/config"
)

// maxAnswer holds about 100,000 series.
const maxAnswer = 16 << 20

// askPrometheus returns a query's values at a time, added up by the host label.
func askPrometheus(ctx context.Context, c config.OwnCheck, query string, at time.Time) (map[string]float64, error) {
	credentials, err := c.Credentials()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: credentials.Authorities}}
	defer transport.CloseIdleConnections()
	client, err := api.NewClient(api.Config{Address: c.Prometheus, Client: &http.Client{
		Transport:     authorized{transport, credentials.Authorization},
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect },
	}})
	if err != nil {
		return nil, errors.New("the address of Prometheus is not valid")
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	value, warnings, _, err := v1.NewAPI(client).Query(ctx, query, at)
	if err != nil {
		return nil, explain(ctx, c, err)
	}
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, "PromQL ") { // Those are advice on the query. Others tell of missing data.
			return nil, fmt.Errorf("the answer of Prometheus may be partial: %s", warning)
		}
	}
	return byHost(value, model.LabelName(c.HostLabel))
}

var errRedirect = errors.New("it answers with a redirect, which is not followed: set prometheus to the final address")

// explain leaves out the URL, which may hold a token.
func explain(ctx context.Context, c config.OwnCheck, err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the answer of Prometheus is larger than %s: sum the query by the host label", config.Bytes(maxAnswer))
	} else if ctx.Err() != nil {
		return fmt.Errorf("no answer from Prometheus within %s", c.Timeout)
	}
	return fmt.Errorf("ask Prometheus: %w", err)
}

func byHost(value model.Value, label model.LabelName) (map[string]float64, error) {
	var series model.Vector
	switch value := value.(type) {
	case model.Vector:
		series = value
	case *model.Scalar:
		series = model.Vector{{Value: value.Value}}
	default:
		return nil, errors.New("the query must give one value for each series, as increase(counter[1h]) does, not a range or a string")
	}
	if len(series) == 0 {
		return nil, errors.New("the query gives no series at the hour's end: check the metric's name and labels, and that Prometheus keeps data of that age")
	}
	counts := map[string]float64{}
	for _, s := range series {
		count := float64(s.Value)
		if s.Histogram != nil || math.IsNaN(count) || count < 0 || count > arith.MaxCount {
			return nil, fmt.Errorf("the query gives %v, which is no count of records", s.Value)
		}
		counts[string(s.Metric[label])] += count
	}
	return counts, nil
}

// authorized adds the Authorization header, and limits the size of the answer.
type authorized struct {
	next   http.RoundTripper
	header string
}

func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.header != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", a.header)
	}
	response, err := a.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}
