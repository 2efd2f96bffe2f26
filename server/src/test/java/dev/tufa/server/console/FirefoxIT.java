package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.session.Role;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main path in a second browser, from its login box on. */
class FirefoxIT {
  @Test
  void aPersonLogsInAndHandlesAnIncident(@TempDir Path data, @TempDir Path profile)
      throws Exception {
    new UsersFile(data).put("ana", Role.WRITE, "password1");
    try (Firefox firefox = new Firefox(profile);
        TestServer server = new TestServer(data, Limits.DEFAULT)) {
      firefox.open(server.address() + "/");
      firefox.answerLogin("ana", "a wrong one");
      firefox.answerLogin("", "");
      firefox.see("You are not logged in", "The user or the password is wrong.");
      firefox.open(server.address() + "/?again");
      firefox.answerLogin("ana", "password1");
      firefox.see("ana (write)", "Welcome");

      firefox.click("Load sample data");
      firefox.see("12 keys");
      firefox.click("New alert");
      firefox.see("PARTITION BY pump");
      firefox.click("Backtest");
      firefox.see("Save creates the alert", "Found by the backtest");
      firefox.click("Save");
      firefox.click("See its incidents");
      firefox.click("sample_pumps_unusual pump=pump-07");
      firefox.see("Why it was raised", "Expected band", "No sink reads", "only one");
      firefox.click("Acknowledge");
      firefox.see("Acknowledged by ana");

      firefox.click("SQL");
      firefox.click("SHOW TABLES");
      firefox.type("; SELECT 9007199254740992 + 1");
      firefox.click("Run");
      firefox.see("9007199254740993");
      assertThat(firefox.scriptErrors).isEmpty();
    }
  }
}
