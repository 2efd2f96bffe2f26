package dev.tufa.bench.io;

import dev.tufa.bench.harness.Scratch;
import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server that speaks HTTP on loopback, in a process and a folder of its own. */
public final class Program implements AutoCloseable {
  private static final Duration START_PATIENCE = Duration.ofMinutes(3);

  private final int port = Loopback.freePort();
  private final Scratch scratch = Scratch.create();
  private final ProcessBuilder launcher;
  private final String readyPath;
  private Process process;

  /** In the command, PORT and FOLDER stand for the program's own. */
  private Program(List<String> command, Map<String, String> files, String readyPath)
      throws IOException, InterruptedException {
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = folder().resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.writeString(path, filled(file.getValue()));
    }
    this.readyPath = readyPath;
    launcher =
        new ProcessBuilder(command.stream().map(this::filled).toList())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder().resolve("output").toFile()));
    process = launcher.start();
    awaitReady();
  }

  /** Kills it with SIGKILL, and starts it again on the same port and folder. */
  public void killAndRestart() throws IOException, InterruptedException {
    process.destroyForcibly().waitFor();
    process = launcher.start();
    awaitReady();
  }

  private void awaitReady() throws IOException, InterruptedException {
    try {
      Loopback.eventually(START_PATIENCE, () -> call(readyPath, null, Map.of()));
    } catch (AssertionError e) {
      process.destroyForcibly();
      throw new IOException(output(), e);
    }
  }

  private String filled(String text) {
    return text.replace("PORT", Integer.toString(port)).replace("FOLDER", folder().toString());
  }

  private static List<String> java(List<String> options, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    Pattern.compile(" ")
        .splitAsStream(System.getProperty("bench.server.jvm", ""))
        .filter(option -> !option.isEmpty())
        .forEach(command::add);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    return command;
  }

  /** With no options, it runs as {@code tufa serve} does. */
  public static Program tufa(String... javaOptions) throws IOException, InterruptedException {
    return new Program(
        java(
            List.of(javaOptions),
            "dev.tufa.server.cli.Main",
            "serve",
            "--data",
            "FOLDER/data",
            "--port",
            "PORT"),
        Map.of(),
        "/health");
  }

  /** Through the launcher, whose archive of classes shortens a start. */
  public static Program launchedTufa() throws IOException, InterruptedException {
    return new Program(
        List.of("./tufa", "serve", "--data", "FOLDER/data", "--port", "PORT"), Map.of(), "/health");
  }

  public static Program questDb(String heap) throws IOException, InterruptedException {
    return new Program(
        java(
            List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+UseParallelGC"),
            "io.questdb.ServerMain",
            "-d",
            "FOLDER",
            "-n"),
        Map.of(
            "conf/server.conf",
            """
            http.net.bind.to=127.0.0.1:PORT
            http.min.enabled=false
            pg.enabled=false
            line.tcp.enabled=false
            line.udp.enabled=false
            telemetry.enabled=false
            line.default.partition.by=DAY
            cairo.default.symbol.capacity=32768
            """),
        "/ping");
  }

  public static Program prometheus() throws IOException, InterruptedException {
    return prometheus("{}");
  }

  public static Program prometheus(String configuration) throws IOException, InterruptedException {
    return new Program(
        List.of(
            "prometheus",
            "--config.file=FOLDER/config.yml",
            "--storage.tsdb.path=FOLDER/data",
            "--web.listen-address=127.0.0.1:PORT",
            "--web.enable-remote-write-receiver",
            "--web.enable-admin-api"),
        Map.of("config.yml", configuration),
        "/-/ready");
  }

  /** It reads the machine's figures from files alone. */
  public static Program nodeExporter() throws IOException, InterruptedException {
    return new Program(
        List.of(
            "prometheus-node-exporter",
            "--web.listen-address=127.0.0.1:PORT",
            "--no-collector.systemd",
            "--no-collector.netdev.netlink"),
        Map.of(),
        "/");
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public int port() {
    return port;
  }

  public long pid() {
    return process.pid();
  }

  /** All that it has printed. */
  public String output() throws IOException {
    return Files.readString(folder().resolve("output"));
  }

  public Path folder() {
    return scratch.folder();
  }

  public Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** A GET if there is no body. Any status but a success is a failure. */
  public String call(String path, byte @Nullable [] body, Map<String, String> headers)
      throws IOException {
    HttpURLConnection http = (HttpURLConnection) URI.create(url() + path).toURL().openConnection();
    headers.forEach(http::setRequestProperty);
    if (body != null) {
      http.setDoOutput(true);
      try (OutputStream out = http.getOutputStream()) {
        out.write(body);
      }
    }
    boolean failed = http.getResponseCode() >= 300;
    try (InputStream in = failed ? http.getErrorStream() : http.getInputStream()) {
      String answer = in == null ? "" : new String(in.readAllBytes(), StandardCharsets.UTF_8);
      if (failed) {
        throw new IOException(path + " gave " + http.getResponseCode() + ": " + answer);
      }
      return answer;
    }
  }

  public String post(String path, String body) throws IOException {
    return call(path, body.getBytes(StandardCharsets.UTF_8), Map.of());
  }

  /** Stops it cleanly, and keeps its folder. */
  public void stop() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void close() throws IOException {
    stop();
    scratch.close();
  }
}
