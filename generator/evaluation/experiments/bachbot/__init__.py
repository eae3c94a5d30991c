"""The experiments of Liang, Gotham, Johnson and Shotton (ISMIR 2017)."""
