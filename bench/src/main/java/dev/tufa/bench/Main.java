package dev.tufa.bench;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Parts;
import dev.tufa.bench.harness.Report;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Runs the parts that the arguments name, or the usual ones, each in a JVM of its own, and prints
 * one table of ratios. A part that fails or hangs keeps the lines it had, and the others still run.
 */
public final class Main {
  private Main() {}

  /** Each argument is a part's name, perhaps with choices: {@code live=W2,W3,tufa}. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> names = Parts.all().stream().map(Benchmark::name).toList();
    List<String> defaults =
        Parts.all().stream().filter(Benchmark::runsByDefault).map(Benchmark::name).toList();
    List<List<String>> parts =
        (arguments.length == 0 ? defaults : List.of(arguments))
            .stream().map(argument -> List.of(argument.split("[=,]", -1))).toList();
    for (List<String> words : parts) {
      if (!names.contains(words.get(0))) {
        System.err.println("There is no part '" + words.get(0) + "'. The parts are " + names + ".");
        System.exit(2);
      }
    }
    System.out.println(Report.HEADER);
    boolean complete = true;
    for (List<String> words : parts) {
      long began = System.nanoTime();
      Duration limit = Parts.all().get(names.indexOf(words.get(0))).limit();
      if (!Fork.run(Parts.class, "", words, limit, Main::print)) {
        new Report(System.out::println).failed("The rest of the part `" + words.get(0) + "`");
        complete = false;
      }
      System.err.printf(
          "%s took %d s%n", words.get(0), Duration.ofNanos(System.nanoTime() - began).toSeconds());
    }
    System.exit(complete ? 0 : 1);
  }

  private static void print(String line) {
    (line.startsWith("| ") ? System.out : System.err).println(line);
  }
}
