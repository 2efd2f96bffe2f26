package dev.tufa.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.servers.KafkaBroker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged job on Flink's own processes, between topics of a real broker. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class WorkerKillIT {
  @TempDir Path folder;

  @Test
  void theRowsAreThoseOfOneMachineThroughAKillAndAResize() throws Exception {
    Map<String, String> keys = Map.of("odd", "tag", "hot", "tag", "dip", "tag");
    try (FlinkProcesses flink = new FlinkProcesses(folder.resolve("flink"))) {
      flink.addWorker();
      flink.addWorker();
      try (KafkaBroker kafka = new KafkaBroker(folder.resolve("kafka"));
          Plant plant = new Plant(kafka, folder, 4, Plant.PATIENT_STREAM + Plant.BY_TAG, keys)) {
        killAndResize(flink, plant);
      }
    }
  }

  private void killAndResize(FlinkProcesses flink, Plant plant) throws Exception {
    String script = plant.script("");
    LoopbackFlink.eventually(
        () -> assertThat(flink.get("/overview").get("taskmanagers").asInt()).isEqualTo(2));
    String job =
        tufaSubmit(
            "--flink", flink.address(), "-f", script, "-p", "2", "--checkpoint-every", "500ms");
    plant.run(200);
    LoopbackFlink.eventually(() -> assertThat(plant.onFlink("odd")).isNotEmpty());

    plant.run(200);
    flink.killWorkerOf("sink odd_out");
    flink.addWorker();
    flink.addWorker();
    plant.run(200);
    plant.assertSameRows();
    assertThat(flink.get("/jobs/" + job + "/checkpoints").at("/counts/restored").asInt())
        .isPositive();

    plant.run(100);
    String savepoint = Command.submit("--flink", flink.address(), "--stop", job).lastWord();
    plant.run(100);
    String jar = FlinkProcesses.BUILT.resolve("flink/tufa-flink-job.jar").toString();
    Matcher resumed =
        Pattern.compile("submitted with JobID (\\w+)")
            .matcher(
                flink.flink(
                    "run",
                    "-d",
                    "-p",
                    "3",
                    "-s",
                    savepoint,
                    jar,
                    "-f",
                    script,
                    "--checkpoint-every",
                    "500ms"));
    assertThat(resumed.find()).isTrue();
    plant.assertSameRows();
    assertThat(flink.get("/jobs/" + resumed.group(1)).at("/vertices/1/parallelism").asInt())
        .isEqualTo(3);

    assertThat(Command.submit("--flink", flink.address(), "--stop", resumed.group(1)).status())
        .isZero();
    plant.assertSameRows();
  }

  /** Runs the release's launcher, and returns the job's id. */
  private String tufaSubmit(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of(
            "sh",
            Prerequisites.projectRoot().resolve("release/src/bin/tufa").toString(),
            "submit"));
    command.addAll(List.of(arguments));
    Path errors = folder.resolve("errors");
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
    builder.environment().put("TUFA_HOME", FlinkProcesses.BUILT.toString());
    builder.environment().put("TUFA_OPTS", String.join(" ", FlinkProcesses.QUICK_START));
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    Command submitted = new Command(process.waitFor(), out, Files.readString(errors));
    assertThat(submitted.err()).isEmpty();
    return submitted.lastWord();
  }
}
