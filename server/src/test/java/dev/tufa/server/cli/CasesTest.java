package dev.tufa.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.parse.ScriptText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.jdbc.backend.Backend;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.testing.Prerequisites;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each {@code cases/KIND/NAME.sql} as {@code tufa sql --format csv} would from its folder.
 * {@code NAME.expected} is all that it prints: rows, warnings and an error. {@code -Dcases=TEXT}
 * runs only the cases whose {@code KIND/NAME.sql} contains that text.
 */
class CasesTest {
  private static final Path CASES =
      Prerequisites.projectRoot().resolve("server/src/test/resources/cases");

  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.walk(CASES)) {
      return files
          .map(file -> CASES.relativize(file).toString())
          .filter(name -> name.endsWith(".sql") && name.contains(System.getProperty("cases", "")))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aScriptPrintsWhatIsExpected(String name) throws IOException, SQLException {
    Path script = CASES.resolve(name);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(printed, true, UTF_8);
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Connection connection =
            EmbeddedDriver.connect(engine, new Access("", Role.ADMIN, script::resolveSibling))) {
      new ScriptRunner(
              connection.unwrap(Backend.class),
              new ResultPrinter(ResultPrinter.Style.CSV, out),
              out)
          .run(ScriptText.read(script));
    } catch (TufaException e) {
      out.println("Error: " + e.getMessage());
    }
    assertThat(printed.toString(UTF_8).replace(script.getParent() + "/", ""))
        .as(name)
        .isEqualToNormalizingNewlines(
            Files.readString(CASES.resolve(name.replaceFirst("sql$", "expected"))));
  }
}
