import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs a script as Flink's SQL client does, each INSERT in a cluster within this process, until it is killed. */
public class FlinkSQL {
    private static final Pattern SETTING = Pattern.compile("SET '(.+)' = '(.*)'");

    public static void main(String[] args) throws Exception {
        String[] statements = Files.readString(Path.of(args[0])).replaceAll("(?m)^--.*$", "").split(";\\s*(\n|$)");
        Configuration configuration = new Configuration();
        for (String key : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host"}) {
            configuration.setString(key, "127.0.0.1");
        }
        for (String statement : statements) {
            Matcher setting = SETTING.matcher(statement.strip());
            if (setting.matches()) {
                configuration.setString(setting.group(1), setting.group(2));
            }
        }
        TableEnvironment tables = TableEnvironment.create(configuration);
        for (String statement : statements) {
            if (!statement.isBlank() && !SETTING.matcher(statement.strip()).matches()) {
                tables.executeSql(statement);
            }
        }
        System.out.println("done");
        Thread.currentThread().join();
    }
}
