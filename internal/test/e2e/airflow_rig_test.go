//go:build real

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// airflow is a real scheduler and API server on SQLite, with the example's DAGs.
type airflow struct {
	*rig
	home, url, token string
	env              []string
}

func (r *rig) startAirflow() *airflow {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(r, err)
	address := listener.Addr().(*net.TCPAddr)
	dags, err := filepath.Abs("../../../deployments/airflow")
	must(r, err)
	a := &airflow{rig: r, home: r.TempDir(), url: "http://" + address.String()}
	a.env = append(os.Environ(),
		"PATH="+testenv.Airflow(r)+":"+os.Getenv("PATH"),
		"PYTHONDONTWRITEBYTECODE=1",
		"AIRFLOW_HOME="+a.home,
		"AIRFLOW_VAR_HOURGATE_NAME="+r.name,
		fmt.Sprintf(`AIRFLOW_CONN_HOURGATE={"conn_type": "generic", "extra": {"bootstrap.servers": %q}}`, r.brokers[0]),
		"AIRFLOW__API__BASE_URL="+a.url,
		"AIRFLOW__API_AUTH__JWT_SECRET="+rand.Text()+rand.Text()+rand.Text(),
		"AIRFLOW__CORE__DAGS_FOLDER="+dags,
		"AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=False",
		"AIRFLOW__CORE__LOAD_EXAMPLES=False",
		"AIRFLOW__CORE__PARALLELISM=2",
		"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS=True",
		"AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT=120", // On a busy machine the first call outlasts the default 5 s.
	)
	for _, args := range [][]string{{"db", "migrate"}, {"dags", "reserialize"}} {
		if out, err := a.command(args...).CombinedOutput(); err != nil {
			r.Fatalf("airflow %v: %v\n%s", args, err, out)
		}
	}
	must(r, listener.Close())
	a.serve("api-server", "--host", "127.0.0.1", "--port", fmt.Sprint(address.Port))
	testenv.Eventually(r, "Airflow listens", func() bool {
		connection, err := net.Dial("tcp", address.String())
		return err == nil && connection.Close() == nil
	})
	var login struct {
		Token string `json:"access_token"`
	}
	a.call(http.MethodGet, "/auth/token", "", &login)
	a.token = login.Token
	a.serve("scheduler", "--skip-serve-logs") // Last, since a task fails if the API is not up yet.
	return a
}

func (a *airflow) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(testenv.Airflow(a), "airflow"), args...)
	cmd.Env, cmd.Dir = a.env, a.home
	return cmd
}

func (a *airflow) serve(args ...string) {
	log, err := os.Create(filepath.Join(a.home, args[0]+".log"))
	must(a, err)
	cmd := a.command(args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	must(a, cmd.Start())
	must(a, log.Close())
	a.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		if a.Failed() {
			text, _ := os.ReadFile(log.Name())
			a.Logf("end of the log of %s:\n%s", args[0], text[max(0, len(text)-4000):])
		}
	})
}

func (a *airflow) call(method, path, body string, answer any) {
	a.Helper()
	request, err := http.NewRequestWithContext(a.Context(), method, a.url+path, strings.NewReader(body))
	must(a, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := http.DefaultClient.Do(request)
	must(a, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(a, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		a.Fatalf("%s %s: %s\n%s", method, path, response.Status, text)
	}
	must(a, json.Unmarshal(text, answer))
}

type airflowRun struct {
	ID    string          `json:"dag_run_id"`
	State string          `json:"state"`
	Conf  json.RawMessage `json:"conf"`
}

// succeeded waits until a DAG has runs and all have succeeded, and returns them.
func (a *airflow) succeeded(dag string) []airflowRun {
	a.Helper()
	var page struct {
		Runs []airflowRun `json:"dag_runs"`
	}
	testenv.Eventually(a, "the runs of "+dag+" succeed", func() bool {
		a.call(http.MethodGet, "/api/v2/dags/"+dag+"/dagRuns?order_by=run_id", "", &page)
		for _, run := range page.Runs {
			if run.State == "failed" {
				a.Fatalf("run %s of %s failed:\n%s", run.ID, dag, a.taskLogs(dag))
			}
			if run.State != "success" {
				return false
			}
		}
		return len(page.Runs) > 0
	})
	return page.Runs
}

func (a *airflow) taskLogs(dag string) (all []byte) {
	files, _ := filepath.Glob(filepath.Join(a.home, "logs", "dag_id="+dag, "*", "*", "*.log"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all = append(all, text...)
	}
	return all
}

// dispatch triggers the work now, to save waiting for the next minute's scheduled run.
func (a *airflow) dispatch() {
	a.Helper()
	a.call(http.MethodPost, "/api/v2/dags/hourgate_dispatch/dagRuns", `{"logical_date": null}`, new(airflowRun))
	a.succeeded("hourgate_dispatch")
}
