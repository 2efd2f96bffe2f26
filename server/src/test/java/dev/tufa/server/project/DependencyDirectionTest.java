package dev.tufa.server.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.io.MoreFiles;
import dev.tufa.testing.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the source to the map in docs/architecture.md. */
class DependencyDirectionTest {
  private static final Pattern IMPORT =
      Pattern.compile("^import (?:static )?([a-z0-9.]+)\\.[A-Z]", Pattern.MULTILINE);
  private static final String OURS = "dev.tufa.";
  private static final List<String> SERVER_LIBRARIES =
      List.of("org.eclipse.jetty", "org.apache.kafka", "org.apache.hadoop", "org.apache.flink");

  /** The modules that each of the inner ones may use. */
  private static final Map<String, Set<String>> INNER =
      Map.of(
          "udf",
          Set.of(),
          "streaming",
          Set.of("udf"),
          "storage",
          Set.of("streaming"),
          "formats",
          Set.of("streaming"),
          "jdbc",
          Set.of("streaming"),
          "client",
          Set.of("streaming", "jdbc"),
          "adapter",
          Set.of("udf", "streaming", "storage", "formats", "jdbc", "parser"));

  private record Use(String module, String from, String to) {}

  private static List<Use> uses;

  @BeforeAll
  static void readImports() throws IOException {
    uses = new ArrayList<>();
    try (Stream<Path> folders = Files.list(Prerequisites.projectRoot())) {
      for (Path module : folders.toList()) {
        Path source = module.resolve("src/main/java");
        if (Files.isDirectory(source)) {
          for (Path file : MoreFiles.fileTraverser().breadthFirst(source)) {
            if (Files.isRegularFile(file)) {
              String from =
                  source.relativize(file.getParent()).toString().replace(File.separatorChar, '.');
              IMPORT
                  .matcher(Files.readString(file))
                  .results()
                  .forEach(
                      to -> uses.add(new Use(module.getFileName().toString(), from, to.group(1))));
            }
          }
        }
      }
    }
    assertThat(uses).extracting(Use::module).containsAll(INNER.keySet());
  }

  @Test
  void innerModulesUseOnlyWhatLiesBelowThem() {
    assertThat(uses)
        .filteredOn(use -> INNER.containsKey(use.module) && use.to.startsWith(OURS))
        .filteredOn(use -> !use.to.startsWith(OURS + use.module))
        .allMatch(
            use ->
                INNER.get(use.module).stream().anyMatch(below -> use.to.startsWith(OURS + below)));
  }

  @Test
  void onlyTheAdapterOfTheInnerModulesKnowsCalcite() {
    assertThat(uses)
        .filteredOn(use -> INNER.containsKey(use.module) && use.to.startsWith("org.apache.calcite"))
        .allMatch(use -> use.module.equals("adapter"));
  }

  @Test
  void embeddingBringsNoServerLibrary() {
    assertThat(uses)
        .filteredOn(use -> INNER.containsKey(use.module))
        .noneMatch(use -> SERVER_LIBRARIES.stream().anyMatch(use.to::startsWith));
  }

  @Test
  void packagesFormNoCycle() {
    MutableGraph<String> graph = GraphBuilder.directed().build();
    uses.stream()
        .filter(use -> !use.from.equals(use.to))
        .forEach(use -> graph.putEdge(use.from, use.to));
    assertThat(graph.edges())
        .noneMatch(edge -> Graphs.reachableNodes(graph, edge.target()).contains(edge.source()));
  }
}
