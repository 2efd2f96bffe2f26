package dev.tufa.server.cli;

import dev.tufa.adapter.catalog.Pauses;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.jdbc.Activity;
import dev.tufa.jdbc.metadata.Product;
import dev.tufa.server.endpoint.ServerConfig;
import dev.tufa.server.endpoint.TufaServer;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.PrintStream;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "serve",
    description = "Runs the server, and prints its JDBC URL when it is ready.")
final class ServeCommand extends Subcommand {
  @Mixin private final DataOption data = new DataOption();
  @Mixin private final EngineOptions engineOptions = new EngineOptions();

  @Option(
      names = "--host",
      paramLabel = "H",
      description =
          "The address to listen on (default: ${DEFAULT-VALUE}). Any but loopback needs 'tufa secure'.")
  private String host = ServerConfig.LOOPBACK;

  @Mixin private final PortOption port = new PortOption();

  @Option(
      names = "--resume",
      description = "Resumes the sources and sinks of a restored backup, which start paused.")
  private boolean resume;

  @Option(
      names = "--external-url",
      paramLabel = "URL",
      description = "Where people reach the console. Sinks' messages then link to their charts.")
  private @Nullable URI externalUrl;

  @Option(
      names = "--query-timeout",
      paramLabel = "SECONDS",
      description = "Stops a query on history after this long. Live queries go on.")
  private @Nullable Double queryTimeoutSeconds;

  @Override
  public Integer call() throws InterruptedException {
    if (externalUrl != null && !externalUrl.toString().matches("(?i)https?://[^/?#@]+(/[^?#]*)?")) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "--external-url must start with http:// or https://, and have no login, ? or #.");
    }
    if (queryTimeoutSeconds != null
        && !(queryTimeoutSeconds >= 0.001 && queryTimeoutSeconds < 1e9)) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "--query-timeout takes a number of seconds above 0.");
    }
    ServerConfig config = new ServerConfig(data.folder, host, port.number(this));
    NativeLibraries.load();
    Engine engine =
        Engine.open(engineOptions.config().withData(data.folder).withExternalUrl(externalUrl));
    if (queryTimeoutSeconds != null) {
      Activity.of(engine).limitQueryTime(Duration.ofMillis(Math.round(queryTimeoutSeconds * 1000)));
    }
    if (resume) {
      Pauses.resumeAll(engine.catalog());
    }
    serve(engine, config, streams().out);
    return 0;
  }

  /** Serves until a signal ends the program, and closes the engine. */
  static void serve(Engine engine, ServerConfig config, PrintStream out)
      throws InterruptedException {
    Logger log = LoggerFactory.getLogger(ServeCommand.class);
    try (engine) {
      TufaServer server = TufaServer.start(engine, config);
      try (Cleanup unused =
          new Cleanup(
              () -> {
                log.info("Stopping");
                server.close();
                engine.close();
                log.info("Stopped");
              })) {
        log.info(
            "Tufa {} is serving {}",
            Product.VERSION,
            config.data() == null ? "from memory" : config.data().toAbsolutePath());
        log.info("The console is at {}", server.address());
        out.println("Tufa is ready at " + server.jdbcUrl());
        out.flush();
        new CountDownLatch(1).await();
      }
    }
  }
}
