package dev.tufa.server.cli;

import dev.tufa.storage.disk.Backups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "backup",
    description = "Copies a data folder as it stands now. Its server may keep running.")
final class BackupCommand extends Subcommand {
  /** Not the folder's name: a client must not take its offsets to hold in an older copy. */
  private static final List<String> LOGINS = List.of("users", "tls");

  @Mixin private final DataOption data = new DataOption();

  @Parameters(
      index = "0",
      paramLabel = "TARGET",
      description =
          "A new or empty folder. 'tufa serve --data TARGET' runs on the copy, with its sources and sinks paused.")
  private Path target = Path.of("");

  @Override
  public Integer call() throws IOException {
    Backups.copy(data.folder, target);
    for (String name : LOGINS) {
      if (Files.exists(data.folder.resolve(name))) {
        copyTree(data.folder.resolve(name));
      }
    }
    streams().out.println("Backed up " + data.folder + " to " + target);
    return 0;
  }

  private void copyTree(Path top) throws IOException {
    try (Stream<Path> tree = Files.walk(top)) {
      for (Path file : tree.toList()) {
        Files.copy(
            file, target.resolve(data.folder.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }
}
