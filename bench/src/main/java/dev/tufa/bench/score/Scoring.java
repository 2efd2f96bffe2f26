package dev.tufa.bench.score;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Session;
import dev.tufa.bench.harness.Scratch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A scratch folder, in which queries write their results for the scripts in {@code shared}. */
final class Scoring implements AutoCloseable {
  static final Path SHARED = Path.of("..", "shared");

  private final Scratch scratch = Scratch.create();
  final Path folder = scratch.folder();

  Scoring() throws IOException {}

  /** Writes {@code SELECT items FROM the file ... rest} to a file in the folder. */
  Path select(String items, Path file, String rest, String name) {
    Path results = folder.resolve(name);
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Session session = engine.session(Access.OWNER)) {
      session.execute(
          "COPY (SELECT %s FROM read_csv(%s) %s) TO %s"
              .formatted(
                  items,
                  SqlText.string(file.toString()),
                  rest,
                  SqlText.string(results.toString())));
    }
    return results;
  }

  /** Runs a script, and shows and returns what it prints. */
  static String run(String script, Object... arguments) throws IOException, InterruptedException {
    List<String> command =
        Stream.concat(
                Stream.of("python3", SHARED.resolve("tools").resolve(script)), Stream.of(arguments))
            .map(Object::toString)
            .toList();
    Process scorer = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(scorer.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (scorer.waitFor() != 0) {
      throw new IllegalStateException(script + " failed: " + output);
    }
    System.err.print(output);
    return output;
  }

  /** The numbers that a pattern's first group finds in a script's output. There is at least one. */
  static double[] numbers(String pattern, String output) {
    double[] found =
        Pattern.compile(pattern)
            .matcher(output)
            .results()
            .mapToDouble(match -> Double.parseDouble(match.group(1)))
            .toArray();
    if (found.length == 0) {
      throw new IllegalStateException("No " + pattern + " in: " + output);
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
