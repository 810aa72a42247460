import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Answers each line of SQL with its rows, and then "done". */
public class SparkSQL {
    public static void main(String[] args) throws Exception {
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.sparkContext().setLogLevel("ERROR");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            for (Row row : spark.sql(line).collectAsList()) {
                System.out.println(row.mkString(","));
            }
            System.out.println("done");
        }
    }
}
