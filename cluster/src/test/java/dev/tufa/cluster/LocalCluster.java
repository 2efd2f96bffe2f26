package dev.tufa.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.servers.Loopback;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** A Flink cluster in this process, with one slot on each worker, and the commands that use it. */
final class LocalCluster {
  static final int WORKERS = 3;

  private final int port = Loopback.freePort();
  private final String address = "127.0.0.1:" + port;
  private final MiniCluster flink;
  private int workersEnded;

  LocalCluster(Path folder) throws Exception {
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(LoopbackFlink.settings(folder, port)))
                .setNumTaskManagers(WORKERS)
                .setNumSlotsPerTaskManager(1)
                .build());
    flink.start();
  }

  Command command(String script, int parallelism, String... more) {
    Stream<String> usual =
        Stream.of(
            "--flink",
            address,
            "-f",
            script,
            "-p",
            "" + parallelism,
            "--checkpoint-every",
            "200ms");
    return Command.submit(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
  }

  String submit(String script, int parallelism, String... more) {
    return command(script, parallelism, more).lastWord();
  }

  String stop(String job) {
    return Command.submit("--flink", address, "--stop", job).lastWord();
  }

  private long checkpoints(String job) throws Exception {
    AccessExecutionGraph graph = flink.getExecutionGraph(JobID.fromHexString(job)).get();
    return graph.getCheckpointStatsSnapshot().getCounts().getNumberOfCompletedCheckpoints();
  }

  void awaitCheckpoints(String job, int more) throws Exception {
    long before = checkpoints(job);
    LoopbackFlink.eventually(
        () -> assertThat(checkpoints(job)).isGreaterThanOrEqualTo(before + more));
  }

  /** Ends the oldest worker, and starts another. */
  void replaceWorker() throws Exception {
    flink.terminateTaskManager(workersEnded++).get();
    flink.startTaskManager();
  }

  void cancelAll() throws Exception {
    for (var job : flink.listJobs().get()) {
      if (!job.getJobState().isGloballyTerminalState()) {
        flink.cancelJob(job.getJobId()).get();
        flink.requestJobResult(job.getJobId()).get();
      }
    }
  }

  void close() throws Exception {
    flink.close();
  }
}
