package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.server.chart.Assets;
import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

/** Runs the type checker, the linter and the formatter on the console's scripts. */
class ScriptChecksIT {
  private static final Path MODULE = Prerequisites.projectRoot().resolve("server");

  @Test
  void theTypesAgreeWithTheLibrariesThatAreShipped() throws Exception {
    for (String library : List.of(Assets.PREACT, Assets.ACE, Assets.UPLOT)) {
      unpackTypes(library);
    }
    check("tsc", "--project", ".");
  }

  /** {@code biome check --write}, in this module, mends most of what it finds. */
  @Test
  void theLinterAndTheFormatterFindNothing() throws Exception {
    check("biome", "check", "--error-on-warnings", "--colors=off");
  }

  private static void unpackTypes(String library) throws IOException {
    Path folder =
        MODULE.resolve("target/web-types").resolve(Path.of(library).getParent().getFileName());
    String prefix = library.substring(1);
    JarFile jar =
        ((JarURLConnection) Assets.class.getResource(library + "LICENSE").openConnection())
            .getJarFile();
    for (JarEntry entry : Collections.list(jar.entries())) {
      if (entry.getName().startsWith(prefix) && entry.getName().endsWith(".d.ts")) {
        Path file = folder.resolve(entry.getName().substring(prefix.length()));
        Files.createDirectories(file.getParent());
        try (InputStream in = jar.getInputStream(entry)) {
          Files.write(file, in.readAllBytes());
        }
      }
    }
  }

  private static void check(String program, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Prerequisites.program(program).toString());
    Process process =
        new ProcessBuilder(command).directory(MODULE.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
